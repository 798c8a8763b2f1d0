# The ARM QoS-400 regulators in the full-power domain of the Zynq UltraScale+ MPSoC, as offsets
# from `base`. The names are those that Jailhouse takes. The addresses are as both of its forks have
# them, and have not been tried on the chip.
format: 1
compatible: xlnx,zynqmp
base: 0xfd700000
# Only secure firmware may write these, so they are set through Jailhouse, which asks it to.
secure: yes
devices:
  afifm0: 0x45100
  afifm1: 0x46100
  afifm2: 0x47100
  dp: 0x49100
  afifm3: 0x4a100
  afifm4: 0x4b100
  afifm5: 0x4c100
  gpu: 0x4d100
  pcie: 0x4e100
  gdma: 0x4f100
  sata: 0x50100
