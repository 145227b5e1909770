// Copies that a group shares out among its threads, and waits for together.
#ifndef _COOPERATIVE_GROUPS_MEMCPY_ASYNC_H_
#define _COOPERATIVE_GROUPS_MEMCPY_ASYNC_H_

#include <cooperative_groups.h>
#include <cuda_pipeline_primitives.h>

namespace cooperative_groups {
namespace details {

/// Copies as many whole pieces as there are, and returns their size in bytes.
template <size_t Piece, class Group>
__HEDDLE_DEVICE size_t copyPieces(const Group& group, char* to, const char* from, size_t bytes) {
  const bool direct = Piece >= 4 && __isShared(to) && __isGlobal(from);
  for (size_t at = group.thread_rank() * Piece; at + Piece <= bytes; at += group.size() * Piece) {
    if (direct) {
      __pipeline_memcpy_async(to + at, from + at, Piece);
    } else {
      __builtin_memcpy(__builtin_assume_aligned(to + at, Piece), __builtin_assume_aligned(from + at, Piece), Piece);
    }
  }
  return bytes - bytes % Piece;
}

template <class Group>
__HEDDLE_DEVICE void copy(const Group& group, char* to, const char* from, size_t bytes) {
  const size_t addresses = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from);
  size_t done = addresses % 16 == 0 ? copyPieces<16>(group, to, from, bytes) : 0;
  if (addresses % 4 == 0) done += copyPieces<4>(group, to + done, from + done, bytes - done);
  copyPieces<1>(group, to + done, from + done, bytes - done);
  __pipeline_commit();
}

}  // namespace details

template <class Group, class Element, class Bytes>
__HEDDLE_DEVICE void memcpy_async(const Group& group, Element* to, const Element* from, const Bytes& bytes) {
  details::copy(group, reinterpret_cast<char*>(to), reinterpret_cast<const char*>(from), static_cast<size_t>(bytes));
}

/// Copies the smaller number of elements.
template <class Group, class Element, class Room, class Count>
__HEDDLE_DEVICE void memcpy_async(const Group& group, Element* to, const Room& room, const Element* from,
                                  const Count& count) {
  memcpy_async(group, to, from, min(static_cast<size_t>(room), static_cast<size_t>(count)) * sizeof(Element));
}

/// Waits for all copies but the latest `Pending`.
template <unsigned Pending, class Group>
__HEDDLE_DEVICE void wait_prior(const Group& group) {
  __pipeline_wait_prior(Pending);
  group.sync();
}
template <class Group>
__HEDDLE_DEVICE void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups

#endif
