// An unmodified C++ program that waits through the standard library. It is built without
// optimization.
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <thread>

namespace shop
{

class queue
{
  public:
    std::mutex &guardian()
    {
        return mutex;
    }

    void push(int item)
    {
        const std::lock_guard<std::mutex> guard(mutex);
        last = item;
    }

    void wait_in_vain()
    {
        auto start = std::chrono::steady_clock::now();
        std::unique_lock<std::mutex> guard(mutex);
        bool came = filled.wait_until(guard, start + std::chrono::milliseconds(100),
                                      [this] { return last < 0; });
        std::printf(
            "{\"came\": %d, \"seconds\": %f}\n", static_cast<int>(came),
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }

  private:
    std::mutex mutex;
    std::condition_variable filled;
    int last = 0;
};

} // namespace shop

int main() // NOLINT(bugprone-exception-escape)
{
    shop::queue queue;
    std::promise<void> started;
    queue.guardian().lock();
    std::thread worker([&] {
        started.set_value();
        queue.push(1);
    });
    started.get_future().wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    queue.guardian().unlock();
    worker.join();
    queue.wait_in_vain();
}
