# AMD Zynq UltraScale+ MPSoC with four Cortex-A53s. It has no DRAM model:
# `rtfit calibrate --board zynqmp` adds yours. The afifm ports are the programmable logic's.
format: 1
name: Zynq UltraScale+ MPSoC
chip: zynqmp
cpus: 4
line: 64B
accelerators:
  afifm0: {qos: {device: afifm0}}
  afifm1: {qos: {device: afifm1}}
  afifm2: {qos: {device: afifm2}}
  afifm3: {qos: {device: afifm3}}
  afifm4: {qos: {device: afifm4}}
  afifm5: {qos: {device: afifm5}}
  gpu: {qos: {device: gpu}}
  gdma: {qos: {device: gdma}}
