#pragma once

namespace skim::detail {

template <typename Signature>
class FunctionRef;

/// Refers to a lambda for the length of a call. Each lambda costs far less to compile here than in a `std::function`.
template <typename Result, typename... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
    template <typename Callable>
    FunctionRef(const Callable& callable) : callable_(&callable), call_(call<Callable>) {}

    Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }

private:
    template <typename Callable>
    static Result call(const void* callable, Arguments... arguments) {
        return static_cast<Result>((*static_cast<const Callable*>(callable))(arguments...));
    }

    const void* callable_;
    Result (*call_)(const void*, Arguments...);
};

}  // namespace skim::detail
