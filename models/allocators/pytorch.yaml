format: 1
name: pytorch
subject: pytorch
source: >-
  PyTorch's CUDA caching allocator with its default settings, checked against memory snapshots
  from real GPUs.
unconfirmed: >-
  Expandable segments, CUDA graphs' private pools and PYTORCH_CUDA_ALLOC_CONF follow other rules.
  No snapshot that was checked uses a second stream.

shares_dram: no
context: unknown

granularity: 512B
classes:
  - {up_to: 1MiB, pool: 2MiB}
  # A block is split only if more than 1 MiB remains.
  - {up_to: any, pool: 20MiB, fitted_from: 10MiB, fitted_multiple: 2MiB, min_remainder: 1048577B}

per_stream: yes
pool_choice: best
fit: best
coalescing: yes
splitting: yes
expansion: when-full
shrinking: never
