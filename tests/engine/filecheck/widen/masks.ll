; RUN: heddle-opt %s merged --cpu avx512 --passes seal-masks | FileCheck %s
; CHECK: seal-masks changes merged
; CHECK: call i32 asm "", "=r,0"(i32 %both)
; RUN: heddle-opt %s merged --cpu avx2 --passes seal-masks | FileCheck %s --check-prefix=AVX2
; AVX2: seal-masks leaves merged
define <32 x i1> @merged(i32 %some, i32 %others) {
  %both = or i32 %some, %others
  %lanes = bitcast i32 %both to <32 x i1>
  ret <32 x i1> %lanes
}
