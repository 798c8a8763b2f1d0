// CUTLASS's products of four-bit integers, of split single precision and of packed halves.
#include <cutlass/epilogue/thread/linear_combination_relu.h>
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_splitk_parallel.h>

using namespace cutlass;
using arch::OpClassTensorOp;
using arch::Sm80;
using gemm::GemmShape;
using layout::ColumnMajor;
using layout::RowMajor;
using Swizzle = gemm::threadblock::GemmIdentityThreadblockSwizzle<2>;

using Nibbles = gemm::device::Gemm<int4b_t, RowMajor, int4b_t, ColumnMajor, int32_t, RowMajor,
                                   int32_t, OpClassTensorOp, Sm80>;
using Split =
    gemm::device::Gemm<float, ColumnMajor, float, RowMajor, float, RowMajor, float, OpClassTensorOp,
                       Sm80, GemmShape<128, 64, 16>, GemmShape<64, 32, 16>, GemmShape<16, 8, 8>,
                       epilogue::thread::LinearCombinationRelu<float, 4>, Swizzle, 3, 4, 4, true,
                       arch::OpMultiplyAddFastF32>;
using Halves = gemm::device::GemmSplitKParallel<half_t, ColumnMajor, half_t, RowMajor, half_t,
                                                RowMajor, half_t>;

void instantiate()
{
    Nibbles().run();
    Split().run();
    Halves().run();
}
