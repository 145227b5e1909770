#include "device/units/print.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>

#include "device/device.h"

namespace heddle::device {
namespace {

/// A larger width or precision is taken as this one. The C library builds some numbers on the stack.
constexpr long kMaxField = 4096;

/// The conversion is done as in C all the same.
void warnOfConversion(std::string_view conversion) {
  static constinit std::atomic_flag hasWarned;
  if (hasWarned.test_and_set()) return;
  std::fprintf(stderr,
               "heddle: warning: a kernel prints with %.*s, which a GPU garbles along with the arguments after it; it "
               "knows the sizes h, l and ll, and no `.*`\n",
               static_cast<int>(conversion.size()), conversion.data());
}

class Formatter {
 public:
  Formatter(Caller& caller, std::string_view format, uint64_t arguments)
      : caller_(caller), rest_(format), arguments_(arguments) {}

  std::optional<Printed> run() {
    while (!rest_.empty() && !hasFaulted_) {
      printed_.text += take(rest_.find('%'));
      if (!rest_.empty()) convert();
    }
    return hasFaulted_ ? std::nullopt : std::optional(std::move(printed_));
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view takeAll(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }

  bool takeIf(char character) { return rest_.starts_with(character) && !take(1).empty(); }

  template <class T>
  T next() {
    T value = {};
    offset_ = roundUp(offset_, sizeof value);
    // A call without arguments passes null, and a GPU prints something for a conversion that has none.
    if (arguments_ != 0) std::ignore = caller_.read(arguments_ + offset_, std::as_writable_bytes(std::span(&value, 1)));
    offset_ += sizeof value;
    ++printed_.arguments;
    return value;
  }

  long takeNumber() {
    const long number =
        takeIf('*') ? next<int32_t>() : std::strtol(std::string(takeAll("0123456789")).c_str(), nullptr, 10);
    return std::clamp(number, -kMaxField, kMaxField);
  }

  template <class T>
  void append(const std::string& specification, T value) {
    const size_t start = printed_.text.size();
    const int length = std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value));
    printed_.text.resize(start + length);
    std::snprintf(printed_.text.data() + start, length + 1, specification.c_str(), value);
  }

  void appendString(const std::string& specification, size_t mostBytes) {
    const auto address = next<uint64_t>();
    const auto text = address != 0 ? readString(caller_, address, mostBytes) : "(null)";
    hasFaulted_ = !text;
    if (text) append(specification, text->c_str());
  }

  void convert() {
    const std::string_view start = rest_;
    std::string specification(take(1));
    specification += takeAll("-+ #0");
    if (const long width = takeNumber()) specification += std::to_string(width);
    const bool hasVariablePrecision = rest_.starts_with(".*");
    const long precision = takeIf('.') ? takeNumber() : -1;
    if (precision >= 0) specification += "." + std::to_string(precision);
    const std::string size(takeAll("hlzjtL"));
    const char conversion = rest_.empty() ? '\0' : take(1)[0];
    if (hasVariablePrecision || size == "hh" || size.find_first_of("zjt") != std::string::npos)
      warnOfConversion(start.substr(0, start.size() - rest_.size()));
    const auto isOneOf = [&](std::string_view letters) { return letters.find(conversion) != std::string_view::npos; };

    if (isOneOf("diouxX") && size.find_first_not_of('h') != std::string::npos) {
      append(specification + "ll" + conversion, next<long long>());
    } else if (isOneOf("diouxXc")) {
      append(specification + (conversion == 'c' ? "" : size.substr(0, 2)) + conversion, next<int>());
    } else if (isOneOf("fFeEgGaA")) {
      append(specification + conversion, next<double>());
    } else if (conversion == 'p') {
      append(specification + conversion, next<void*>());
    } else if (conversion == 's') {
      appendString(specification + conversion, static_cast<size_t>(precision));
    } else {
      printed_.text += conversion == '%' ? "%" : start.substr(0, start.size() - rest_.size());
    }
  }

  Caller& caller_;
  std::string_view rest_;
  uint64_t arguments_;
  uint64_t offset_ = 0;
  Printed printed_;
  bool hasFaulted_ = false;
};

}  // namespace

std::optional<std::string> readString(Caller& caller, uint64_t address, size_t mostBytes) {
  std::string text;
  for (std::byte character{}; text.size() < mostBytes; text += static_cast<char>(character)) {
    if (!caller.read(address + text.size(), {&character, 1})) return std::nullopt;
    if (character == std::byte{0}) break;
  }
  return text;
}

std::optional<Printed> formatPrint(Caller& caller, uint64_t format, uint64_t arguments) {
  if (format == 0) return Printed{.arguments = -1};
  const auto text = readString(caller, format);
  return text ? Formatter(caller, *text, arguments).run() : std::nullopt;
}

void PrintBuffer::expectOutput() {
  device_.fixLimit(Limit::PrintBytes);
  isAwaited_.store(true, std::memory_order_relaxed);
}

void PrintBuffer::add(Entry entry) {
  {
    const std::lock_guard lock(mutex_);
    bytes_ += entry.text.size() + 1;
    if (std::exchange(lastLaunch_, entry.launch) != entry.launch) ++run_;
    const std::pair place(run_, entry.order);
    entries_.emplace(place, std::move(entry));
  }
  if (bytes_ > device_.limit(Limit::PrintBytes)) write();
}

void PrintBuffer::write() {
  const std::lock_guard lock(mutex_);
  for (const auto& [place, entry] : entries_) std::fwrite(entry.text.data(), 1, entry.text.size(), entry.file);
  std::fflush(stdout);
  entries_.clear();
  bytes_ = 0;
}

}  // namespace heddle::device
