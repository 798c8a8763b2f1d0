# The allocator of GMAI's pedestrian-detection case: a TX2's, but with six size classes.
format: 1
name: six-classes
source: Reconstructed from the totals that GMAI reports (Calderón et al., ACM TECS 2020).
unconfirmed: It is an example, not the model of any board.

shares_dram: yes

pool: 2MiB
granularity: 512B
classes:
  - up_to: 1KiB
  - up_to: 4KiB
  - up_to: 16KiB
  - up_to: 64KiB
  - up_to: 256KiB
  - up_to: 2MiB
large_multiple: 4KiB

pool_choice: best
fit: best
coalescing: yes
splitting: yes
expansion: when-full
shrinking: any
