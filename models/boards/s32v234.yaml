# NXP S32V234. It has no DRAM model: `rtfit calibrate --board s32v234` adds yours.
format: 1
name: NXP S32V234
chip: s32v234
cpus: 4
line: 64B
accelerators:
  apex0: {qos: {device: apex0}}
  apex1: {qos: {device: apex1}}
  gpu0: {qos: {device: gpu0}}
  gpu1: {qos: {device: gpu1}}
  h264dec0: {qos: {device: h264dec0}}
  h264dec1: {qos: {device: h264dec1}}
  fastdma1: {qos: {device: fastdma1}}
