// The format is a heading with heddle's version, a hash of the rest, and then each field after a line with its length.
#include "api/opencl/compile/binary.h"

#include <charconv>
#include <sstream>

#include "support/hash.h"
#include "support/installation.h"

namespace heddle::opencl {
namespace {

std::string heading() { return "heddle " + std::string(version()) + " OpenCL program\n"; }

size_t takeNumber(std::string_view& rest) {
  size_t number = 0;
  std::from_chars(rest.begin(), rest.end(), number);
  rest.remove_prefix(rest.find('\n') + 1);
  return number;
}

}  // namespace

std::string Binary::write() const {
  std::string body = std::to_string(type) + "\n";
  for (const std::string* field : {&bitcode, &log, &table, &image}) {
    body.append(std::to_string(field->size())).append("\n").append(*field);
  }
  return heading() + hashOf({body}) + "\n" + body;
}

Result<Binary> Binary::read(std::string_view bytes) {
  if (!bytes.starts_with(heading())) {
    return failure(CL_INVALID_BINARY, "the binary is not from this version of heddle; build the program from source");
  }
  bytes.remove_prefix(heading().size());
  std::string_view rest = bytes.substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(hashOf({rest}))) return failure(CL_INVALID_BINARY, "the binary is damaged or cut short");
  Binary binary{.type = static_cast<cl_program_binary_type>(takeNumber(rest))};
  for (std::string* field : {&binary.bitcode, &binary.log, &binary.table, &binary.image}) {
    const size_t size = takeNumber(rest);
    *field = rest.substr(0, size);
    rest.remove_prefix(field->size());
  }
  return binary;
}

std::vector<Signature> readSignatures(const std::string& table) {
  std::vector<Signature> signatures;
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    const auto text = [&] {
      std::string field;
      std::getline(fields, field, '\t');
      return field;
    };
    const auto number = [&]() -> size_t { return std::stoul(text()); };
    if (text() == "kernel") {
      signatures.push_back({text(), {number(), number(), number()}, text()});
    } else if (!signatures.empty()) {
      signatures.back().arguments.push_back(
          {text(), static_cast<compiler::opencl::Space>(number()), number(), text(), text()});
    }
  }
  return signatures;
}

}  // namespace heddle::opencl
