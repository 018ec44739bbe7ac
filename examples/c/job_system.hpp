// Stands in for an engine's job system.
#ifndef NEARCAST_JOB_SYSTEM_HPP
#define NEARCAST_JOB_SYSTEM_HPP

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class JobSystem {
public:
    explicit JobSystem(int threads) {
        while (threads-- > 0) workers_.emplace_back([this] { work(); });
    }

    ~JobSystem() {
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            is_closing_ = true;
        }
        posted_.notify_all();
        for (std::thread &worker : workers_) worker.join();
    }

    // Runs job(0) to job(count - 1) on the workers, and waits for them all.
    void run(uint32_t count, std::function<void(uint32_t)> job) {
        std::unique_lock<std::mutex> lock(mutex_);
        job_ = std::move(job);
        unclaimed_ = unfinished_ = count;
        posted_.notify_all();
        finished_.wait(lock, [this] { return unfinished_ == 0; });
    }

private:
    void work() {
        std::unique_lock<std::mutex> lock(mutex_);
        for (;;) {
            posted_.wait(lock, [this] { return is_closing_ || unclaimed_ > 0; });
            if (is_closing_) return;
            const uint32_t number = --unclaimed_;
            lock.unlock();
            job_(number);
            lock.lock();
            if (--unfinished_ == 0) finished_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable posted_, finished_;
    std::function<void(uint32_t)> job_;
    uint32_t unclaimed_ = 0, unfinished_ = 0;
    bool is_closing_ = false;
    std::vector<std::thread> workers_;
};

#endif
