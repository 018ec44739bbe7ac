// What all objects share: each owns one handle.
#ifndef NEARCAST_OBJECT_HPP
#define NEARCAST_OBJECT_HPP

#include "arrays.hpp"

namespace nearcast {

/// Whether the library that is loaded has every call of these headers.
inline bool is_compatible() noexcept { return nearcast_abi_version() >= NEARCAST_ABI_VERSION; }

inline size_t live_handle_count() noexcept { return nearcast_live_handle_count(); }

/// Destroys its handle when it goes. An empty one refuses every call with `NEARCAST_ERROR_HANDLE`.
template <class Handle, nearcast_status (*Destroy)(Handle)>
class Object {
public:
    Object() noexcept = default;

    /// Takes over a handle that was made in C.
    explicit Object(Handle handle) noexcept : handle_(handle) {}

    Object(Object &&other) noexcept : handle_(other.release()) {}
    Object &operator=(Object &&other) noexcept {
        const Object replaced(std::exchange(handle_, other.release()));
        return *this;
    }
    ~Object() {
        if (handle_.bits != 0) Destroy(handle_);
    }

    /// Lends the handle, to another object's method or to a C function.
    operator Handle() const & noexcept { return handle_; }
    operator Handle() const && = delete;

    /// Gives up the handle, which you must then destroy.
    [[nodiscard]] Handle release() noexcept { return std::exchange(handle_, Handle{}); }

protected:
    Handle handle_{};
};

/// A C options struct that starts with its defaults.
template <class Fields, nearcast_status (*Init)(Fields *, size_t)>
struct Options : Fields {
    Options() noexcept : Fields() { Init(this, sizeof(Fields)); }
};

using PictureOptions = Options<nearcast_picture_options, nearcast_picture_options_init>;

}  // namespace nearcast

#endif
