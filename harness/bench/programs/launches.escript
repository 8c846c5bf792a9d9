#!/usr/bin/env escript
%% Erlang's collector releases the buffers and events.
main([Passes | _]) ->
    %% PoCL waits for its linker, which it cannot while the signal is ignored.
    ok = os:set_signal(sigchld, default),
    {ok, [Platform | _]} = cl:get_platform_ids(),
    {ok, [Device | _]} = cl:get_device_ids(Platform, all),
    {ok, Context} = cl:create_context([Device]),
    {ok, Queue} = cl:create_queue(Context, Device, []),
    {ok, Program} = cl:create_program_with_source(Context, "kernel void set(global int *v) { *v = 1; }"),
    ok = cl:build_program(Program, [Device], ""),
    {ok, Kernel} = cl:create_kernel(Program, "set"),
    launch(Context, Queue, Kernel, list_to_integer(Passes)).

launch(_, _, _, 0) -> ok;
launch(Context, Queue, Kernel, Left) ->
    {ok, Buffer} = cl:create_buffer(Context, [read_write], 4096),
    ok = cl:set_kernel_arg(Kernel, 0, Buffer),
    {ok, Event} = cl:enqueue_nd_range_kernel(Queue, Kernel, [1], [1], []),
    ok = cl:flush(Queue),
    {ok, _} = cl:wait(Event),
    launch(Context, Queue, Kernel, Left - 1).
