# The PMU events that `record` and `run` use by default, for each kind of core.
#
# `ids` are prefixes of what `rtfit doctor` prints as the core's id: implementer and part on ARM,
# vendor and family on x86. The first match counts. None of these has been run on its hardware:
# they come from the makers' event lists, as Linux's perf and libpfm carry them.
cores:
  - name: Cortex-A53
    ids: [arm-41-d03]
    reads: r17 # L2D_CACHE_REFILL; the L2 is the last level
    writes: r18 # L2D_CACHE_WB
  - name: Cortex-A57
    ids: [arm-41-d07]
    reads: r17
    writes: r18
  - name: Cortex-A72
    ids: [arm-41-d08]
    reads: r17
    writes: r18
  - name: Cortex-A76
    ids: [arm-41-d0b, arm-41-d0e]
    reads: r2a # L3D_CACHE_REFILL; the core has no event for L3 write-backs
  # Its refill events leave out prefetches, and so most of a stream. The beats on the core's bus
  # include them, and hits in the L3 too, so they err upwards.
  - name: Cortex-A78
    ids: [arm-41-d41, arm-41-d42, arm-41-d4b]
    reads: r60 # BUS_ACCESS_RD
    writes: r61 # BUS_ACCESS_WR
    event_size: 32B
  - name: Intel
    ids: [GenuineIntel-6-]
    reads: r412e # LONGEST_LAT_CACHE.MISS
    caveat: >-
      it may leave out hardware prefetches; to see by how much, record with
      --event uncore_imc/cas_count_read/
  - name: AMD Zen 1 or 2
    ids: [AuthenticAMD-23-]
    reads: r4843 # demand fills of the data cache from near or far DRAM
    caveat: it leaves out prefetches, so it is low for programs that stream
  - name: AMD Zen 3 or 4
    ids: [AuthenticAMD-25-]
    reads: r4844 # any fills of the data cache from near or far DRAM
    caveat: it leaves out the L2's prefetches, so it is low for programs that stream
  - name: AMD Zen 5
    ids: [AuthenticAMD-26-]
    reads: r100004865 # fills of the L2 from near or far DRAM
  - name: another ARM core
    ids: [arm-]
    reads: r17
    writes: r18
    caveat: rtfit does not know this core, whose L2 may not be its last level; see --event
  - name: another CPU
    ids: ['']
    reads: cache-misses
    caveat: rtfit does not know this CPU, so this event may not be its DRAM traffic; see --event
