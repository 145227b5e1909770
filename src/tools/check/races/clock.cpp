#include "tools/check/races/clock.h"

#include <bit>

namespace heddle::check {

/// Of a Patricia trie. The keys below a fork agree above `bit` and differ in it. A leaf has no such bit.
struct Clock::Node {
  uint64_t key;
  uint64_t bit;
  Tick tick;
  mutable uint32_t absorbedBy;
  std::shared_ptr<const Node> zero, one;

  bool spans(uint64_t other) const { return (key ^ other) / 2 < bit; }
};

namespace {

using Trie = std::shared_ptr<const Clock::Node>;

struct Merger {
  uint32_t name = 0;  ///< Of the left side, or 0.
  bool absorbs = false;

  Trie merge(const Trie& left, const Trie& right) const {
    if (right == nullptr || left == right || (name != 0 && right->absorbedBy == name)) return left;
    Trie merged = left != nullptr ? mergeNodes(left, right) : right;
    if (absorbs) merged->absorbedBy = right->absorbedBy = name;
    return merged;
  }

  Trie mergeNodes(const Trie& left, const Trie& right) const {
    if (left->bit == 0 && right->bit == 0 && left->key == right->key) return left->tick >= right->tick ? left : right;
    if (left->bit == right->bit && left->spans(right->key)) {
      Trie zero = merge(left->zero, right->zero), one = merge(left->one, right->one);
      const bool isRight = zero == right->zero && one == right->one;
      return withSides(isRight ? right : left, std::move(zero), std::move(one));
    }
    if (left->bit > right->bit && left->spans(right->key)) {
      return (right->key & left->bit) == 0 ? withSides(left, merge(left->zero, right), left->one)
                                           : withSides(left, left->zero, merge(left->one, right));
    }
    if (right->bit > left->bit && right->spans(left->key)) {
      return (left->key & right->bit) == 0 ? withSides(right, merge(left, right->zero), right->one)
                                           : withSides(right, right->zero, merge(left, right->one));
    }
    const uint64_t bit = std::bit_floor(left->key ^ right->key);
    const bool isLeftFirst = (left->key & bit) == 0;
    return std::make_shared<const Clock::Node>(
        Clock::Node{left->key, bit, 0, 0, isLeftFirst ? left : right, isLeftFirst ? right : left});
  }

  static Trie withSides(const Trie& fork, Trie zero, Trie one) {
    if (zero == fork->zero && one == fork->one) return fork;
    return std::make_shared<const Clock::Node>(
        Clock::Node{fork->key, fork->bit, 0, 0, std::move(zero), std::move(one)});
  }
};

}  // namespace

Tick Clock::at(Strand strand) const {
  const auto key = static_cast<uint64_t>(strand);
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = ((key & node->bit) == 0 ? node->zero : node->one).get();
  return node != nullptr && node->key == key ? node->tick : 0;
}

void Clock::raise(Strand strand, Tick tick) {
  if (at(strand) < tick)
    root_ = Merger().merge(root_, std::make_shared<const Node>(Node{static_cast<uint64_t>(strand), 0, tick}));
}

void Clock::join(const Clock& other) {
  if (other.root_ != nullptr && other.root_ != root_) root_ = Merger().merge(root_, other.root_);
}

void Clock::absorb(const Clock& other, uint32_t name) { root_ = Merger{name, true}.merge(root_, other.root_); }

Clock Clock::joinedWith(const Clock& other, uint32_t name) const {
  Clock joined;
  joined.root_ = Merger{name}.merge(root_, other.root_);
  return joined;
}

}  // namespace heddle::check
