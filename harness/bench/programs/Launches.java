// Usage: Launches PASSES [event]
import com.sun.jna.*;
import com.sun.jna.ptr.PointerByReference;

public class Launches {
    static final NativeLibrary OPENCL = NativeLibrary.getInstance("libOpenCL.so.1");

    static Pointer make(String function, Object... arguments) {
        return OPENCL.getFunction(function).invokePointer(arguments);
    }

    static void call(String function, Object... arguments) {
        if (OPENCL.getFunction(function).invokeInt(arguments) != 0)
            throw new IllegalStateException(function);
    }

    public static void main(String[] given) {
        PointerByReference platform = new PointerByReference(), device = new PointerByReference();
        call("clGetPlatformIDs", 1, platform, null);
        call("clGetDeviceIDs", platform.getValue(), 1L, 1, device, null);
        Pointer context = make("clCreateContext", null, 1, device, null, null, null);
        Pointer queue = make("clCreateCommandQueue", context, device.getValue(), 0L, null);
        Pointer program = make("clCreateProgramWithSource", context, 1, new String[] {"kernel void idle() {}"}, null, null);
        call("clBuildProgram", program, 0, null, null, null, null);
        Pointer kernel = make("clCreateKernel", program, "idle", null);
        PointerByReference done = new PointerByReference();
        for (long pass = Long.parseLong(given[0]); pass > 0; pass--) {
            call("clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {1}, null, 0, null, done); // event
            call("clWaitForEvents", 1, done);
            if (given.length == 1)
                call("clReleaseEvent", done.getValue());
        }
    }
}
