// Stands in for the little of Unreal that unreal.cpp uses, so that it runs without the engine.
#ifndef UNREAL_SHAPES_HPP
#define UNREAL_SHAPES_HPP

#include <cstddef>
#include <initializer_list>
#include <vector>

using int32 = int;
// On Linux this is another type than uint64_t.
using uint64 = unsigned long long;

struct FVector {
    FVector() = default;
    FVector(double InX, double InY, double InZ) : X(InX), Y(InY), Z(InZ) {}

    double X, Y, Z;
};

template <class T>
class TArray {
public:
    TArray() = default;
    TArray(std::initializer_list<T> Items) : Room(Items), Count(static_cast<int32>(Items.size())) {}

    T *GetData() { return Room.data(); }
    const T *GetData() const { return Room.data(); }
    int32 Num() const { return Count; }
    T &operator[](int32 Index) { return GetData()[Index]; }

    void Reset() { Count = 0; }
    void AddUninitialized(int32 More) {
        Count += More;
        if (Room.size() < static_cast<std::size_t>(Count)) Room.resize(static_cast<std::size_t>(Count));
    }

private:
    std::vector<T> Room;
    int32 Count = 0;
};

#endif
