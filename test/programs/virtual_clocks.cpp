// The clocks, sleeps and timed waits of a program that knows nothing of mpitime, under the virtual
// timer. Real time comes from the system call, which nothing stands in for.
#include "scenario.h"

#include <atomic>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <event2/event.h>
#include <functional>
#include <future>
#include <mpi.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace std::chrono;

static double real_now()
{
    timespec time = {};
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC_RAW, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static std::vector<double> all_clocks()
{
    timeval day = {};
    gettimeofday(&day, nullptr);
    return {MPI_Wtime(),
            now(),
            (double)time(nullptr),
            (double)day.tv_sec + 1e-6 * (double)day.tv_usec,
            duration<double>(steady_clock::now().time_since_epoch()).count(),
            duration<double>(system_clock::now().time_since_epoch()).count()};
}

static timespec from_now(clockid_t clock, long milliseconds)
{
    timespec time = {};
    clock_gettime(clock, &time);
    long nanoseconds = time.tv_nsec + milliseconds * 1000000;
    return {time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void sleeps()
{
    std::vector<double> before = all_clocks();
    REQUIRE(sleep(1000) == 0 && usleep(1000000000) == 0);
    nap(1000000);
    std::this_thread::sleep_for(seconds(1000));
    std::this_thread::sleep_until(system_clock::now() + seconds(1000));
    timespec end = from_now(CLOCK_MONOTONIC, 1000000);
    REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr) == 0);
    std::vector<double> after = all_clocks();
    for (size_t i = 0; i < before.size(); i++) {
        REQUIRE(after[i] - before[i] > 5998 && after[i] - before[i] < 6100);
    }
    timespec invalid = {0, -1};
    REQUIRE(nanosleep(&invalid, nullptr) == -1 && errno == EINVAL);
    REQUIRE(clock() < 100 * CLOCKS_PER_SEC);
}

// Had its deadline been left alone, it would be over at once or last for hours.
static void lasts_50_ms(const std::function<void()> &wait)
{
    double start = real_now();
    wait();
    double length = real_now() - start;
    REQUIRE(length > 0.04 && length < 30);
}

static void deadlines()
{
    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    std::condition_variable condition;
    auto never = [] { return false; };
    const milliseconds length(50);
    sleep(10000);
    lasts_50_ms([&] { condition.wait_for(lock, length, never); });
    lasts_50_ms([&] { condition.wait_until(lock, system_clock::now() + length, never); });
    lasts_50_ms([&] {
        std::promise<int> promise;
        promise.get_future().wait_for(length);
    });
    lasts_50_ms([] {
        sem_t semaphore;
        timespec end = from_now(CLOCK_REALTIME, 50);
        sem_init(&semaphore, 0, 0);
        REQUIRE(sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT);
    });
    lasts_50_ms([] {
        int timer = timerfd_create(CLOCK_MONOTONIC, 0);
        itimerspec setting = {{}, from_now(CLOCK_MONOTONIC, 50)};
        uint64_t expiries = 0;
        timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, nullptr);
        REQUIRE(read(timer, &expiries, sizeof expiries) == sizeof expiries);
    });
    lasts_50_ms([&] { std::thread([&] { std::this_thread::sleep_for(length); }).join(); });
}

static void libevent()
{
    event_base *base = event_base_new();
    timeval before = {};
    timeval after = {};
    event_gettime_monotonic(base, &before);
    sleep(1000);
    event_gettime_monotonic(base, &after);
    REQUIRE(after.tv_sec - before.tv_sec < 100);
    event_base_free(base);
}

// A rank that waits has its clock set back, but never below what any thread has read.
static void order()
{
    std::atomic<double> latest(0);
    std::atomic<bool> over(false);
    auto look = [&] {
        double earlier = latest;
        double time = now();
        REQUIRE(time >= earlier);
        latest = time;
    };
    std::thread reader([&] {
        while (!over) {
            look();
            std::this_thread::yield();
        }
    });
    for (int i = 0; i < 100; i++) {
        MPI_Barrier(MPI_COMM_WORLD);
        look();
    }
    over = true;
    reader.join();
}

// For wtime_step = 0.5.
static void step()
{
    int reads = 0;
    for (double end = MPI_Wtime() + 1000; MPI_Wtime() < end;) {
        reads++;
    }
    REQUIRE(reads > 1800 && reads < 2000);
}

// For virtual_speed = 4. The virtual readings lie between two pairs of real ones.
static void speed()
{
    double outer = real_now();
    double start = now();
    double inner = real_now();
    while (real_now() < inner + 0.2) {
    }
    inner = real_now() - inner;
    double length = now() - start;
    outer = real_now() - outer;
    REQUIRE(4 * length > 0.99 * inner && 4 * length < 1.01 * outer);
}

int main(int argc, char **argv)
{
    static const scenario scenarios[] = {SCENARIO(sleeps), SCENARIO(deadlines), SCENARIO(libevent),
                                         SCENARIO(order),  SCENARIO(step),      SCENARIO(speed)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int i = 1; i < argc; i++) {
        run_scenario(scenarios, COUNT(scenarios), argv[i]);
    }
    MPI_Finalize();
    return 0;
}
