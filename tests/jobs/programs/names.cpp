// Job functions with C++ names. Each is called a different number of times.
#include <cstdio>
#include <stdexcept>

#define WHOLE __attribute__((noipa))

namespace vision {
struct Detector {
    WHOLE void step(int) {}
    WHOLE void step(double) {}
    WHOLE void step_back() {}
};
template <typename T> WHOLE T filter(T value) { return value; }
WHOLE void many(int) {}
WHOLE void many(long) {}
WHOLE void many(char) {}
} // namespace vision

WHOLE void catches()
{
    try {
        throw std::runtime_error("inside");
    } catch (const std::exception &) {
    }
}

WHOLE void throws(int frame)
{
    if (frame == 1)
        throw std::runtime_error("outside");
}

int main()
{
    vision::Detector detector;

    for (int i = 0; i < 4; i++) {
        if (i < 2)
            detector.step(i);
        if (i < 3)
            detector.step(0.5);
        detector.step_back();
        vision::filter(i);
        catches();
        try {
            throws(i);
            std::puts("returned");
        } catch (const std::exception &) {
            std::puts("caught");
        }
    }
}
