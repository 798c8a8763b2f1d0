// CUTLASS's matrix products for Ampere: plain cores and tensor cores, in five formats.
#include <cutlass/gemm/device/gemm.h>

using cutlass::arch::OpClassSimt;
using cutlass::arch::OpClassTensorOp;
using cutlass::gemm::GemmShape;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;

template <typename In, typename Out, typename Sum, typename Cores, typename... Shapes>
using Gemm = cutlass::gemm::device::Gemm<In, Rows, In, Columns, Out, Rows, Sum, Cores,
                                         cutlass::arch::Sm80, Shapes...>;

template <typename Product> void launch()
{
    Product()(typename Product::Arguments());
}

void instantiate()
{
    launch<Gemm<float, float, float, OpClassSimt>>();
    launch<Gemm<cutlass::half_t, cutlass::half_t, float, OpClassTensorOp>>();
    launch<Gemm<int8_t, int8_t, int32_t, OpClassTensorOp>>();
    launch<Gemm<cutlass::tfloat32_t, float, float, OpClassTensorOp, GemmShape<128, 128, 16>,
                GemmShape<64, 64, 16>, GemmShape<16, 8, 8>>>();
    launch<Gemm<double, double, double, OpClassTensorOp, GemmShape<64, 64, 16>,
                GemmShape<32, 32, 16>, GemmShape<8, 8, 4>>>();
}
