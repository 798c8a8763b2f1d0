// CUTLASS's convolutions, and its sparse and complex matrix products.
#include <cutlass/conv/device/implicit_gemm_convolution.h>
#include <cutlass/conv/kernel/default_conv2d_dgrad.h>
#include <cutlass/conv/kernel/default_conv2d_fprop.h>
#include <cutlass/epilogue/thread/linear_combination_gelu.h>
#include <cutlass/gemm/device/gemm_complex.h>
#include <cutlass/gemm/device/gemm_sparse.h>

using namespace cutlass;
using arch::OpClassTensorOp;
using arch::Sm80;
using gemm::GemmShape;
using layout::ColumnMajor;
using layout::RowMajor;
using Image = layout::TensorNHWC;
using Swizzle = gemm::threadblock::GemmIdentityThreadblockSwizzle<>;
using Block = GemmShape<128, 128, 32>;
using Warp = GemmShape<64, 64, 32>;
using Instruction = GemmShape<16, 8, 16>;

using Forward = conv::kernel::DefaultConv2dFprop<
    bfloat16_t, Image, bfloat16_t, Image, bfloat16_t, Image, float, OpClassTensorOp, Sm80, Block,
    Warp, Instruction, epilogue::thread::LinearCombinationGELU<bfloat16_t, 8, float, float>,
    Swizzle, 3, arch::OpMultiplyAdd>::Kernel;
using Backward = conv::kernel::DefaultConv2dDgrad<
    half_t, Image, half_t, Image, half_t, Image, half_t, OpClassTensorOp, Sm80, Block, Warp,
    Instruction, epilogue::thread::LinearCombination<half_t, 8>, Swizzle, 3, arch::OpMultiplyAdd,
    conv::IteratorAlgorithm::kOptimized, conv::StrideSupport::kUnity>::Kernel;
using Sparse = gemm::device::SparseGemm<half_t, RowMajor, half_t, ColumnMajor, float, RowMajor,
                                        float, OpClassTensorOp, Sm80, GemmShape<128, 128, 64>,
                                        GemmShape<64, 64, 64>, GemmShape<16, 8, 32>>;
using Complex =
    gemm::device::GemmComplex<complex<float>, RowMajor, complex<float>, ColumnMajor, complex<float>,
                              RowMajor, complex<float>, OpClassTensorOp, Sm80,
                              GemmShape<64, 64, 16>, GemmShape<32, 32, 16>, GemmShape<16, 8, 8>,
                              epilogue::thread::LinearCombination<complex<float>, 1>>;

void instantiate()
{
    conv::device::ImplicitGemmConvolution<Forward>().run();
    conv::device::ImplicitGemmConvolution<Backward>().run();
    Sparse().run();
    Complex().run();
}
