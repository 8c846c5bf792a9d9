import itertools
import sys

import openmm

passes, mistake = int(sys.argv[1]), "".join(sys.argv[2:])
system, force = openmm.System(), openmm.NonbondedForce()
positions = [openmm.Vec3(*place) * 0.4 for place in itertools.product(range(4), repeat=3)]
for _ in positions:
    system.addParticle(39.9)
    force.addParticle(0, 0.34, 0.99)
system.addForce(force)
integrator = openmm.LangevinMiddleIntegrator(90, 1, 0.002)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
context.setPositions(positions)
states = []
for _ in range(passes):
    integrator.step(2)
    state = context.getState(getPositions=True, getVelocities=True)  # states
    if mistake:
        states.append(state)
