// NVTX's C++ interface: objects that make the calls of nvToolsExt.h.
#ifndef NVTX3_CPP_DEFINITIONS_V1_0
#define NVTX3_CPP_DEFINITIONS_V1_0
#define NVTX3_CPP_VERSION_MAJOR 1
#define NVTX3_CPP_VERSION_MINOR 0

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "nvToolsExt.h"

namespace nvtx3 {
inline namespace v1 {

/// Templates name a domain by a type that has a static member `name`.
class domain {
 public:
  struct global {};

  domain(const domain&) = delete;
  domain& operator=(const domain&) = delete;

  template <class Tag = global>
  static const domain& get() noexcept {
    static const domain one(create(static_cast<Tag*>(nullptr)));
    return one;
  }
  operator nvtxDomainHandle_t() const noexcept { return handle_; }

 private:
  explicit domain(nvtxDomainHandle_t handle) noexcept : handle_(handle) {}
  static nvtxDomainHandle_t create(global*) { return nullptr; }
  static nvtxDomainHandle_t create(const char* name) { return nvtxDomainCreateA(name); }
  static nvtxDomainHandle_t create(const wchar_t* name) { return nvtxDomainCreateW(name); }
  template <class Tag>
  static nvtxDomainHandle_t create(Tag*) {
    const auto name = +Tag::name;
    return create(name);
  }

  nvtxDomainHandle_t handle_;
};

struct rgb {
  using component_type = uint8_t;
  constexpr rgb(uint8_t r, uint8_t g, uint8_t b) noexcept : red(r), green(g), blue(b) {}
  const uint8_t red, green, blue;
};

struct argb final : rgb {
  constexpr argb(uint8_t a, uint8_t r, uint8_t g, uint8_t b) noexcept : rgb(r, g, b), alpha(a) {}
  const uint8_t alpha;
};

class color {
 public:
  using value_type = uint32_t;
  constexpr explicit color(uint32_t bits) noexcept : bits_(bits) {}
  constexpr color(argb c) noexcept
      : bits_(uint32_t{c.alpha} << 24 | uint32_t{c.red} << 16 | uint32_t{c.green} << 8 | c.blue) {}
  constexpr color(rgb c) noexcept : color(argb(0xFF, c.red, c.green, c.blue)) {}
  constexpr uint32_t get_value() const noexcept { return bits_; }
  constexpr nvtxColorType_t get_type() const noexcept { return NVTX_COLOR_ARGB; }

 private:
  uint32_t bits_;
};

class category {
 public:
  using id_type = uint32_t;
  constexpr explicit category(uint32_t id) noexcept : id_(id) {}
  constexpr uint32_t get_id() const noexcept { return id_; }

 private:
  uint32_t id_;
};

template <class Domain = domain::global>
class named_category_in final : public category {
 public:
  named_category_in(uint32_t id, const char* name) noexcept : category(id) {
    nvtxDomainNameCategoryA(domain::get<Domain>(), id, name);
  }
  named_category_in(uint32_t id, const wchar_t* name) noexcept : category(id) {
    nvtxDomainNameCategoryW(domain::get<Domain>(), id, name);
  }

  template <class Tag>
  static const named_category_in& get() noexcept {
    static const named_category_in one(Tag::id, Tag::name);
    return one;
  }
};
using named_category = named_category_in<>;

template <class Domain = domain::global>
class registered_string_in {
 public:
  explicit registered_string_in(const char* text) noexcept
      : handle_(nvtxDomainRegisterStringA(domain::get<Domain>(), text)) {}
  explicit registered_string_in(const wchar_t* text) noexcept
      : handle_(nvtxDomainRegisterStringW(domain::get<Domain>(), text)) {}
  template <class Letter>
  explicit registered_string_in(const std::basic_string<Letter>& text) noexcept : registered_string_in(text.c_str()) {}

  template <class Tag>
  static const registered_string_in& get() noexcept {
    static const registered_string_in one(Tag::message);
    return one;
  }
  nvtxStringHandle_t get_handle() const noexcept { return handle_; }

 private:
  nvtxStringHandle_t handle_;
};
using registered_string = registered_string_in<>;

/// It points to its text, and does not copy it.
class message {
 public:
  using value_type = nvtxMessageValue_t;
  message(const char* text) noexcept : type_(NVTX_MESSAGE_TYPE_ASCII) { value_.ascii = text; }
  message(const wchar_t* text) noexcept : type_(NVTX_MESSAGE_TYPE_UNICODE) { value_.unicode = text; }
  message(nvtxStringHandle_t text) noexcept : type_(NVTX_MESSAGE_TYPE_REGISTERED) { value_.registered = text; }
  message(nvtxMessageType_t type, const nvtxMessageValue_t& value) noexcept : type_(type), value_(value) {}
  template <class Letter>
  message(const std::basic_string<Letter>& text) noexcept : message(text.c_str()) {}
  template <class Letter>
  message(std::basic_string<Letter>&&) = delete;
  template <class Domain>
  message(const registered_string_in<Domain>& text) noexcept : message(text.get_handle()) {}

  nvtxMessageValue_t get_value() const noexcept { return value_; }
  nvtxMessageType_t get_type() const noexcept { return type_; }

 private:
  nvtxMessageType_t type_;
  nvtxMessageValue_t value_{};
};

class payload {
 public:
  using value_type = decltype(nvtxEventAttributes_t::payload);
#define HEDDLE_PAYLOAD(Type, kind, member) \
  explicit payload(Type value) noexcept : type_(NVTX_PAYLOAD_TYPE_##kind) { value_.member = value; }
  HEDDLE_PAYLOAD(int32_t, INT32, iValue)
  HEDDLE_PAYLOAD(uint32_t, UNSIGNED_INT32, uiValue)
  HEDDLE_PAYLOAD(int64_t, INT64, llValue)
  HEDDLE_PAYLOAD(uint64_t, UNSIGNED_INT64, ullValue)
  HEDDLE_PAYLOAD(float, FLOAT, fValue)
  HEDDLE_PAYLOAD(double, DOUBLE, dValue)
#undef HEDDLE_PAYLOAD

  value_type get_value() const noexcept { return value_; }
  nvtxPayloadType_t get_type() const noexcept { return type_; }

 private:
  nvtxPayloadType_t type_;
  value_type value_{};
};

/// Made of any of a message, a color, a category and a payload, in any order. Of two of a kind, the first counts.
class event_attributes {
 public:
  using value_type = nvtxEventAttributes_t;
  event_attributes() noexcept {
    event_.version = NVTX_VERSION;
    event_.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  }
  template <class First, class... Rest,
            class = typename std::enable_if<!std::is_same<First, event_attributes>::value>::type>
  explicit event_attributes(const First& first, const Rest&... rest) noexcept : event_attributes(rest...) {
    set(first);
  }
  const nvtxEventAttributes_t* get() const noexcept { return &event_; }

 private:
  void set(const category& part) { event_.category = part.get_id(); }
  void set(const color& part) { event_.colorType = part.get_type(), event_.color = part.get_value(); }
  void set(const payload& part) { event_.payloadType = part.get_type(), event_.payload = part.get_value(); }
  void set(const message& part) { event_.messageType = part.get_type(), event_.message = part.get_value(); }

  nvtxEventAttributes_t event_{};
};

template <class Domain = domain::global, class... Parts>
void mark_in(const Parts&... parts) noexcept {
  nvtxDomainMarkEx(domain::get<Domain>(), event_attributes(parts...).get());
}
template <class... Parts>
void mark(const Parts&... parts) noexcept {
  mark_in<>(parts...);
}

/// A range of one thread, for the life of the object.
template <class Domain = domain::global>
class scoped_range_in {
 public:
  scoped_range_in() noexcept : scoped_range_in(event_attributes()) {}
  template <class... Parts>
  explicit scoped_range_in(const Parts&... parts) noexcept {
    nvtxDomainRangePushEx(domain::get<Domain>(), event_attributes(parts...).get());
  }
  scoped_range_in(const scoped_range_in&) = delete;
  scoped_range_in& operator=(const scoped_range_in&) = delete;
  ~scoped_range_in() { nvtxDomainRangePop(domain::get<Domain>()); }
};
using scoped_range = scoped_range_in<>;

class range_handle {
 public:
  using value_type = nvtxRangeId_t;
  constexpr range_handle(std::nullptr_t = nullptr) noexcept {}
  constexpr explicit range_handle(nvtxRangeId_t id) noexcept : id_(id) {}
  constexpr explicit operator bool() const noexcept { return id_ != 0; }
  constexpr nvtxRangeId_t get_value() const noexcept { return id_; }
  friend constexpr bool operator==(range_handle a, range_handle b) noexcept { return a.id_ == b.id_; }
  friend constexpr bool operator!=(range_handle a, range_handle b) noexcept { return a.id_ != b.id_; }

 private:
  nvtxRangeId_t id_ = 0;
};

template <class Domain = domain::global, class... Parts>
range_handle start_range_in(const Parts&... parts) noexcept {
  return range_handle(nvtxDomainRangeStartEx(domain::get<Domain>(), event_attributes(parts...).get()));
}
template <class... Parts>
range_handle start_range(const Parts&... parts) noexcept {
  return start_range_in<>(parts...);
}
template <class Domain = domain::global>
void end_range_in(range_handle range) noexcept {
  nvtxDomainRangeEnd(domain::get<Domain>(), range.get_value());
}
inline void end_range(range_handle range) noexcept { end_range_in<>(range); }

/// A range that can move, also to another thread.
template <class Domain = domain::global>
class unique_range_in {
 public:
  unique_range_in() noexcept : unique_range_in(event_attributes()) {}
  template <class... Parts>
  explicit unique_range_in(const Parts&... parts) noexcept : range_(start_range_in<Domain>(parts...)) {}

 private:
  struct End {
    using pointer = range_handle;
    void operator()(range_handle range) const noexcept { end_range_in<Domain>(range); }
  };
  std::unique_ptr<range_handle, End> range_;
};
using unique_range = unique_range_in<>;

}  // namespace v1
}  // namespace nvtx3

#define NVTX3_V1_FUNC_RANGE_IN(Domain)                                                    \
  static const ::nvtx3::v1::registered_string_in<Domain> nvtx3_function_name__(__func__); \
  const ::nvtx3::v1::scoped_range_in<Domain> nvtx3_function_range__(nvtx3_function_name__);
#define NVTX3_V1_FUNC_RANGE_IF_IN(Domain, condition)                                      \
  static const ::nvtx3::v1::registered_string_in<Domain> nvtx3_function_name__(__func__); \
  const std::unique_ptr<::nvtx3::v1::scoped_range_in<Domain>> nvtx3_function_range__(     \
      (condition) ? new ::nvtx3::v1::scoped_range_in<Domain>(nvtx3_function_name__) : nullptr);
#define NVTX3_V1_FUNC_RANGE() NVTX3_V1_FUNC_RANGE_IN(::nvtx3::v1::domain::global)
#define NVTX3_V1_FUNC_RANGE_IF(condition) NVTX3_V1_FUNC_RANGE_IF_IN(::nvtx3::v1::domain::global, condition)
#define NVTX3_FUNC_RANGE NVTX3_V1_FUNC_RANGE
#define NVTX3_FUNC_RANGE_IF NVTX3_V1_FUNC_RANGE_IF
#define NVTX3_FUNC_RANGE_IN NVTX3_V1_FUNC_RANGE_IN
#define NVTX3_FUNC_RANGE_IF_IN NVTX3_V1_FUNC_RANGE_IF_IN

#endif
