"""Allocates through NVIDIA's Python bindings, which reach the driver by cuGetProcAddress."""

from cuda.bindings import driver


def checked(answer):
    status, *values = answer
    if status != driver.CUresult.CUDA_SUCCESS:
        raise SystemExit(f"the driver answered {status}")
    return values[0] if values else None


checked(driver.cuInit(0))
device = checked(driver.cuDeviceGet(1))
checked(driver.cuCtxSetCurrent(checked(driver.cuDevicePrimaryCtxRetain(device))))
checked(driver.cuMemFree(checked(driver.cuMemAlloc(1000))))
checked(driver.cuMemFreeHost(checked(driver.cuMemHostAlloc(2000, 0))))
checked(driver.cuMemFreeAsync(checked(driver.cuMemAllocAsync(3000, 0)), 0))
checked(driver.cuMemAllocManaged(4000, 1))
checked(driver.cuDevicePrimaryCtxRelease(device))
