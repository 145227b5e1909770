// What cuBLASLt does to a product before it stores it: a bias, an activation, or their gradients.
#pragma once

#include "api/libs/blaslt/descriptors.h"

namespace heddle::libs::lt {

class Epilogue {
 public:
  enum Step : unsigned {
    kRelu = 2,
    kBias = 4,
    kReluGradient = 8,
    kBiasGradient = 16,
    kGelu = 32,
    kGeluGradient = 64,
    kAux = 128,
    kSumOfA = 256,
    kSumOfB = 512,
  };

  explicit Epilogue(cublasLtEpilogue_t code) : steps_(code & ~unsigned{CUBLASLT_EPILOGUE_DEFAULT}) {}

  bool has(unsigned steps) const { return (steps_ & steps) != 0; }
  bool empty() const { return steps_ == 0; }
  bool usesBias() const { return has(kBias | kBiasGradient | kSumOfA | kSumOfB); }
  /// Whether the steps are a combination that cuBLASLt has a name for.
  bool exists() const;

  /// The bias vectors or the auxiliary matrices that go with the results `d`. A batch that is not used is empty.
  Batch bias(const Product& product, cudaDataType type, const Batch& d) const;
  Batch aux(const Product& product, const Batch& d) const;

  /// Changes `result`, which holds the product of `a` and `b` column after column.
  template <class T>
  void apply(std::vector<T>& result, const Matrix& a, const Matrix& b, const Matrix& bias, const Matrix& aux) const;

 private:
  unsigned steps_;
};

}  // namespace heddle::libs::lt
