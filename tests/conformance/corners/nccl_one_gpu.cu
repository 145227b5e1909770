// NCCL on one GPU: arguments, groups, a send to oneself, capture, and two ranks on one device
// link: -lnccl
#include <nccl.h>

#include "probe.h"

int main() {
  apart("one rank", [] {
    ncclComm_t c;
    int device0 = 0;
    SHOW(ncclCommInitAll(&c, 1, &device0));
    cudaStream_t s;
    cudaStreamCreate(&s);
    float *a = managed<float>(64), *b = managed<float>(64);
    a[0] = 3;
    SHOW(ncclAllReduce(a, b, 4, ncclFloat, ncclAvg, c, s));
    cudaStreamSynchronize(s);
    printf("%g\n", b[0]);
    SHOW(ncclAllReduce(nullptr, nullptr, 0, ncclFloat, ncclSum, c, s));
    SHOW(ncclBroadcast(a, b, 4, ncclFloat, 1, c, s));
    SHOW(ncclAllReduce(a, b, 4, ncclFloat8e4m3, ncclSum, c, s));
    SHOW(ncclGroupEnd());
    ncclGroupStart();
    SHOW(ncclAllReduce(a, b, 4, (ncclDataType_t)77, ncclSum, c, s));
    SHOW(ncclGroupEnd());
    ncclGroupStart();
    ncclSend(a, 4, ncclFloat, 0, c, s);
    ncclRecv(b + 8, 4, ncclFloat, 0, c, s);
    SHOW(ncclGroupEnd());
    cudaStreamSynchronize(s);
    printf("%g\n", b[8]);
    cudaGraph_t g;
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    SHOW(ncclAllReduce(a, b, 4, ncclFloat, ncclSum, c, s));
    SHOW(cudaStreamEndCapture(s, &g));
  });
  apart("a send to oneself with no receive", [] {
    ncclComm_t c;
    int device0 = 0;
    ncclCommInitAll(&c, 1, &device0);
    SHOW(ncclSend(device<float>(4), 4, ncclFloat, 0, c, 0));
  });
  apart("two ranks on one device", [] {
    ncclComm_t c[2];
    ncclUniqueId id;
    ncclGetUniqueId(&id);
    cudaSetDevice(0);
    ncclGroupStart();
    ncclCommInitRank(c, 2, id, 0);
    ncclCommInitRank(c + 1, 2, id, 1);
    SHOW(ncclGroupEnd());
  });
}
