"""What tests/conformance cannot record on a GPU: bad indices, and the ranges that the checker sees."""

from harness import Heddle

SOURCE = r"""
#include <cusolverDn.h>
#include <cusparse.h>

__global__ void spoil(float* x) { x[0] = 9; }

template <class T>
T* copyOf(std::initializer_list<T> values) {
  T* array;
  cudaMalloc(&array, values.size() * sizeof(T));
  cudaMemcpy(array, values.begin(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

int main(int, char** words) {
  const char fault = words[1][0];
  const float one = 1;
  float *x = copyOf<float>({1, 2}), *y = copyOf<float>({0, 0}), *values = copyOf<float>({4, 8}), *work;
  cudaMalloc(&work, 256);
  int *offsets = copyOf({0, 1, 2}), *columns = copyOf({0, fault == 'i' ? 2 : 1}), *info = copyOf({0});
  cudaStream_t other;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cusparseHandle_t sparse;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t in, out;
  cusparseCreate(&sparse);
  cusparseCreateCsr(&a, 2, 2, 2, offsets, columns, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                    CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseCreateDnVec(&in, 2, x, CUDA_R_32F);
  cusparseCreateDnVec(&out, 2, y, CUDA_R_32F);
  cusolverDnHandle_t solver;
  cusolverDnCreate(&solver);
  cudaDeviceSynchronize();

  if (fault == 'r') spoil<<<1, 1, 0, other>>>(values);
  int status = cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, in, &one, out, CUDA_R_32F,
                            CUSPARSE_SPMV_ALG_DEFAULT, work);
  if (fault == 's') cusolverDnSetStream(solver, other);
  status |= cusolverDnSpotrf(solver, CUBLAS_FILL_MODE_LOWER, 1, y + 1, 1, work, 64, info);

  // A result on the host, which a graph stores when it runs.
  float dot = 0;
  cusparseSpVecDescr_t sparseX;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cusparseCreateSpVec(&sparseX, 2, 2, offsets, x, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
  cusparseSetStream(sparse, other);
  cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal);
  status |= cusparseSpVV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, sparseX, in, &dot, CUDA_R_32F, work);
  status |= cudaStreamEndCapture(other, &graph);
  if (status == 0 && cudaGraphInstantiate(&executable, graph) == cudaSuccess) cudaGraphLaunch(executable, other);

  float result[2] = {};
  status |= cudaDeviceSynchronize() | cudaMemcpy(result, y, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s %g %g %g", status == 0 ? "ok" : "failed", result[0], result[1], dot);
  cudaDeviceReset();
}
"""


def test_routines_keep_stream_order_and_show_their_faults(heddle: Heddle) -> None:
    program = heddle.compile(SOURCE, "-lcusparse", "-lcusolver")
    assert heddle("check", program, "--", "none").stdout == "ok 4 4 5"

    wild = heddle.execute(program, "index")
    assert wild.stdout.startswith("failed")
    assert "cusparseSpMV: the indices name row 1 and column 2 of a matrix of 2 by 2" in wild.stderr

    for fault, routine in ("race", "cusparseSpMV"), ("streams", "cusolverDnSpotrf"):
        report = heddle("check", program, "--", fault, status=1).stderr
        assert "race]" in report
        assert routine in report
