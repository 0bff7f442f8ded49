AS_CASE([$host_cpu], [x86_64], [], [not_built="it needs an x86-64 processor"])
