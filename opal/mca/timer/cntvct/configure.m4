AS_CASE([$host_cpu], [aarch64*], [], [not_built="it needs an aarch64 processor"])
