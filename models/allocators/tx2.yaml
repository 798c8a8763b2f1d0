format: 1
name: tx2
subject: cuda-pinned
source: >-
  Jetson TX2 with CUDA 10.2, as the authors of GMAI measured it (Calderón et al., ACM TECS 2020).
unconfirmed: >-
  Only pinned CUDA memory was probed, and not by rtfit. The cost of a context was not measured.

shares_dram: yes
context: unknown

classes:
  - {up_to: 2MiB, pool: 2MiB, granularity: 512B}
large_multiple: 4KiB

pool_choice: best
fit: best
coalescing: yes
splitting: yes
expansion: when-full
shrinking: any
