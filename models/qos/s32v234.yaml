# The ARM QoS-301 regulators of the NXP S32V234, as offsets from `base`. The names are those that
# Jailhouse takes. The addresses are as jailhouse-rt has them, and have not been tried on the chip.
format: 1
compatible: fsl,s32v234
base: 0x40010000
devices:
  fastdma1: 0x2380
  gpu0: 0x2480
  h264dec0: 0x2580
  gpu1: 0x2680
  cores: 0x2780
  pdi0: 0x3180
  pci: 0x6280
  apex1: 0x6380
  apex0: 0x6480
  h264dec1: 0x6580
  enet: 0x6680
  axbs: 0x6a80
