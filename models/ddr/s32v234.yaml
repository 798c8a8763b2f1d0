# The profiling counters of the NXP S32V234's two DDR controllers (docs/sampler.md).
format: 1
compatible: fsl,s32v234
controllers: [0x40036000, 0x400A2000]
registers:
  control: 0x410
  filter: 0x414
  cycles: 0x418
  busy_cycles: 0x41C
  read_bytes: 0x428
  written_bytes: 0x42C
# The reset clears the overflow flag too.
control: {reset: 0xA, enable: 0x1}
# 4 GiB through a 32-bit bus at 1,066 MT/s.
wraps_after: 1s
masters:
  cpu: {id: 0x2000, mask: 0xE007}
