// Matches parts to their owners.
#ifndef NEARCAST_OWNERS_HPP
#define NEARCAST_OWNERS_HPP

#include "object.hpp"

namespace nearcast {

using ResolverOptions = Options<nearcast_resolver_options, nearcast_resolver_options_init>;

class Resolver : public Object<nearcast_resolver, nearcast_resolver_destroy> {
public:
    using Object::Object;

    static Result<Resolver> create(const ResolverOptions &options = {}) noexcept {
        return detail::get<Resolver, nearcast_resolver>(nearcast_resolver_create, &options);
    }
    Result<> configure(const ResolverOptions &options) noexcept {
        return nearcast_resolver_configure(handle_, &options);
    }
    /// Answers `definitions[i]` in `results[i]`.
    Result<> find(Span<const nearcast_owner_candidate> owners,
                  Span<const nearcast_owner_definition> definitions,
                  Span<nearcast_owner_result> results) noexcept {
        return nearcast_resolver_find(handle_, owners.data(), owners.size(), definitions.data(),
                                      definitions.size(), results.data(), results.size(), nullptr);
    }
};

}  // namespace nearcast

#endif
