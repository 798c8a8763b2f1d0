format: 1
name: cuda-desktop
subject: cuda
source: >-
  cudaMalloc on a discrete GPU, Pascal or later. The 512-byte steps are those of addresses that a
  driver returned, as recorded by the gpucachesim project. The 2 MiB pages are as users report them.
unconfirmed: >-
  Never probed. Which hole is chosen and when a page is given back are not known. Coalescing,
  splitting and the use of a large buffer's last page by small ones are assumed.

shares_dram: no
context: unknown

classes:
  - {up_to: 1MiB, pool: 2MiB, granularity: 512B}
large_multiple: 2MiB
large_shares_tail: yes

pool_choice: unknown
fit: unknown
coalescing: yes
splitting: yes
expansion: when-full
shrinking: unknown
