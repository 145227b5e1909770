; The verifier knows the table of operations, and what each stage needs of those before it.
; RUN: not heddle-opt %s narrow_address 2>&1 | FileCheck %s --check-prefix=OPERANDS
; OPERANDS: invalid IR after 'input': its operands are not those of its table
define void @narrow_address() {
  call void @heddle.store.global(i32 1, i32 0, i32 7)
  ret void
}
declare void @heddle.store.global(i32, i32, i32)

; RUN: not heddle-opt %s unknown_wait 2>&1 | FileCheck %s --check-prefix=ROW
; ROW: its detail names no row of its table
define void @unknown_wait() {
  call void @heddle.sync.unknown(i32 999)
  ret void
}
declare void @heddle.sync.unknown(i32)

; RUN: not heddle-opt %s vector 2>&1 | FileCheck %s --check-prefix=VECTOR
; VECTOR: thread IR has no vectors
define void @vector() {
  %pair = add <2 x i32> zeroinitializer, zeroinitializer
  ret void
}

; RUN: not heddle-opt %s generic --passes place-objects 2>&1 | FileCheck %s --check-prefix=GENERIC
; GENERIC: 'place-objects' needs the stages before it, which --lead-in runs: it is still generic
; RUN: heddle-opt %s generic --passes resolve-spaces,place-objects | grep 'resolve-spaces changes generic'
define void @generic() {
  call void @heddle.store.generic(i32 0, i64 4096, i32 7)
  ret void
}
declare void @heddle.store.generic(i32, i64, i32)
