#include "api/libs/solver/job.h"

#include <climits>
#include <stdexcept>
#include <string>

namespace heddle::libs::solver {

Scratch::Scratch(cudaDataType type, int64_t rows, int64_t columns)
    : Matrix{Shape::of(type, rows, columns, std::max<int64_t>(rows, 1))},
      storage_(bytes() / sizeof(ComplexDouble) + 1) {
  data = storage_.data();
}

void copy(const Matrix& from, const Matrix& to) {
  if (to.bytes() == 0) return;
  Matrix corner = from;
  corner.rows = to.rows;
  corner.columns = to.columns;
  withWorkingType(to.type, [&]<class T>(T) { to.store(corner.load<T>()); });
}

Routine Lapack::routine(std::string_view stem) const {
  if (const size_t slash = stem.find('/'); slash != std::string_view::npos)
    stem = isComplex(type) ? stem.substr(slash + 1) : stem.substr(0, slash);
  const char* const letters = isComplex(type) ? "cz" : "sd";
  return Routine((realType() == CUDA_R_32F ? letters[0] : letters[1]) + std::string(stem));
}

int Lapack::withWork(const std::function<int(void*, int)>& body) const {
  const Scratch answer(type, 1, 1);
  body(answer.data, -1);
  // A float may have rounded the length down.
  const double length = answer.load<double>()[0] * (1 + 1e-6) + 1;
  if (length > INT_MAX) throw std::length_error("the problem is too large for LAPACK's 32-bit sizes");
  return body(Scratch(type, int(length), 1).data, int(length));
}

Job& Job::check(const std::vector<Fault>& faults) {
  const auto first = std::ranges::find_if(faults, [](Fault fault) { return fault != nullptr; });
  if (first == faults.end()) return *this;
  fault_ = *first;
  position_ = int(first - faults.begin()) + 1;
  return *this;
}

Job& Job::use(void* work, int64_t length) {
  work_ = Array(static_cast<char*>(work), std::clamp<int64_t>(length, 0, kWorkspaceLength));
  return *this;
}

Status Job::reject(int info, Error error) const {
  if (info_ != nullptr) HEDDLE_TRY(launch(call_.stream, [info](int* place) { *place = info; }, Array(info_, 1)));
  return error;
}

Status Job::queue(const std::vector<Batch>& batches, std::function<int(const Matrix*)> body) const {
  if (fault_ != nullptr)
    return reject(-position_, invalidValue("argument " + std::to_string(position_) + " is invalid: " + fault_));
  if (count_ < 0) return invalidValue("the batch count is negative");
  std::vector<Operand> operands(batches.begin(), batches.end());
  operands.push_back(Array(info_, info_ == nullptr ? 0 : count_));
  operands.push_back(work_);
  const auto task = [batches, body = std::move(body), count = count_, hasInfo = info_ != nullptr](void* const* places) {
    for (int problem = 0; problem < count; ++problem) {
      std::vector<Matrix> matrices;
      matrices.reserve(batches.size());
      for (const Batch& batch : batches) matrices.push_back(batch.resolve(places[matrices.size()])[problem]);
      const int info = body(matrices.data());
      if (hasInfo) static_cast<int*>(places[batches.size()])[problem] = info;
    }
  };
  return launchTask(call_.stream, operands, task);
}

}  // namespace heddle::libs::solver
