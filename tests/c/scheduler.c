/* What the scheduler's C calls do with bad input. The traces hold the order of visits. */
#include "check.h"

static nearcast_scheduler scheduler_of(uint64_t count) {
    nearcast_scheduler scheduler = {0};
    uint32_t has_work = 1;
    CHECK_OK(nearcast_scheduler_create(&scheduler));
    for (uint64_t id = 0; id < count; id++) CHECK_OK(nearcast_scheduler_refresh(scheduler, &id, &has_work, 1));
    return scheduler;
}

static size_t active_count(nearcast_scheduler scheduler) {
    size_t count = 0;
    CHECK_OK(nearcast_scheduler_active_count(scheduler, &count));
    return count;
}

static void check_every_call_refuses(nearcast_scheduler bad, const char *words) {
    uint64_t id = 1;
    uint32_t yes = 1;
    size_t count = 0;
    CHECK_REFUSED(nearcast_scheduler_refresh(bad, &id, &yes, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_unregister(bad, &id, 1), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_clear(bad), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_active_count(bad, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_contains(bad, id, &yes), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_tick(bad, &id, 1, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_resume(bad, 1, 1, &id, 1, &count), NEARCAST_ERROR_HANDLE, words);
    CHECK_REFUSED(nearcast_scheduler_destroy(bad), NEARCAST_ERROR_HANDLE, words);
}

static void every_call_refuses_a_bad_handle(void) {
    nearcast_scheduler scheduler = {0};
    nearcast_queue queue = {0};
    check_every_call_refuses(scheduler, "zero handle");

    CHECK_OK(nearcast_queue_create(0, 0, &queue));
    scheduler.bits = queue.bits;
    check_every_call_refuses(scheduler, "not a handle of this type");
    CHECK_OK(nearcast_queue_destroy(queue));

    scheduler = scheduler_of(1);
    CHECK_OK(nearcast_scheduler_destroy(scheduler));
    check_every_call_refuses(scheduler, "destroyed");
}

static void a_null_pointer_is_refused_and_opens_no_tick(void) {
    nearcast_scheduler scheduler = scheduler_of(1);
    uint64_t id = 1;
    uint32_t yes = 1;
    size_t count = 0;
    CHECK_REFUSED(nearcast_scheduler_create(NULL), NEARCAST_ERROR_NULL, "`scheduler`");
    CHECK_REFUSED(nearcast_scheduler_refresh(scheduler, NULL, &yes, 1), NEARCAST_ERROR_NULL, "`ids`");
    CHECK_REFUSED(nearcast_scheduler_refresh(scheduler, &id, NULL, 1), NEARCAST_ERROR_NULL, "`has_work`");
    CHECK_REFUSED(nearcast_scheduler_unregister(scheduler, NULL, 1), NEARCAST_ERROR_NULL, "`ids`");
    CHECK_REFUSED(nearcast_scheduler_active_count(scheduler, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK_REFUSED(nearcast_scheduler_contains(scheduler, id, NULL), NEARCAST_ERROR_NULL, "`found`");
    CHECK_REFUSED(nearcast_scheduler_tick(scheduler, NULL, 1, &count), NEARCAST_ERROR_NULL, "`plan`");
    CHECK_REFUSED(nearcast_scheduler_tick(scheduler, &id, 1, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK_OK(nearcast_scheduler_refresh(scheduler, NULL, NULL, 0));
    CHECK_OK(nearcast_scheduler_unregister(scheduler, NULL, 0));
    CHECK_OK(nearcast_scheduler_tick(scheduler, &id, 1, &count));
    CHECK_OK(nearcast_scheduler_destroy(scheduler));
}

static void one_bad_row_refuses_the_batch(void) {
    nearcast_scheduler scheduler = scheduler_of(0);
    const uint64_t ids[] = {1, 2};
    const uint32_t has_work[] = {1, 2};
    CHECK_REFUSED(nearcast_scheduler_refresh(scheduler, ids, has_work, 2), NEARCAST_ERROR_INVALID,
                  "row 1: `has_work` must be 0 or 1");
    CHECK_REFUSED(nearcast_scheduler_refresh(scheduler, ids, has_work, SIZE_MAX), NEARCAST_ERROR_LIMIT, "`ids`");
    CHECK_EQUAL(active_count(scheduler), 0);
    CHECK_OK(nearcast_scheduler_destroy(scheduler));
}

static void misuse_leaves_the_open_tick_and_its_plan_unharmed(void) {
    nearcast_scheduler scheduler = scheduler_of(180);
    uint64_t plan[2];
    size_t count = 0;
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 1, 1, plan, 2, &count), NEARCAST_ERROR_OUT_OF_ORDER,
                  "no tick is open");
    CHECK_REFUSED(nearcast_scheduler_tick(scheduler, plan, 0, &count), NEARCAST_ERROR_INVALID, "`capacity`");

    CHECK_OK(nearcast_scheduler_tick(scheduler, plan, 2, &count));
    CHECK_REFUSED(nearcast_scheduler_tick(scheduler, plan, 2, &count), NEARCAST_ERROR_BUSY, "a tick is open");
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 0, 0, plan, 2, &count), NEARCAST_ERROR_INVALID, "`made`");
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 3, 0, plan, 2, &count), NEARCAST_ERROR_INVALID, "`made`");
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 1, 2, plan, 2, &count), NEARCAST_ERROR_INVALID, "`has_work`");
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 1, 0, NULL, 2, &count), NEARCAST_ERROR_NULL, "`plan`");
    CHECK_REFUSED(nearcast_scheduler_resume(scheduler, 1, 0, plan, 2, NULL), NEARCAST_ERROR_NULL, "`count`");
    CHECK(count == 2 && plan[0] == 0 && plan[1] == 1);

    CHECK_OK(nearcast_scheduler_resume(scheduler, 2, 1, plan, 2, &count));
    CHECK(count == 1 && plan[0] == 2);
    CHECK_EQUAL(active_count(scheduler), 180);
    CHECK_OK(nearcast_scheduler_destroy(scheduler));
}

static void newcomers_that_finish_at_once_starve_nobody(void) {
    enum { MEMBERS = 10, FRAMES = 4000 };
    nearcast_scheduler scheduler = scheduler_of(MEMBERS);
    const uint32_t yes = 1;
    uint64_t last_visit[MEMBERS] = {0};
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        uint64_t id = MEMBERS + frame;
        size_t count = 0;
        CHECK_OK(nearcast_scheduler_refresh(scheduler, &id, &yes, 1));
        CHECK_OK(nearcast_scheduler_tick(scheduler, &id, 1, &count));
        while (count > 0) {
            if (id < MEMBERS) last_visit[id] = frame;
            CHECK_OK(nearcast_scheduler_resume(scheduler, 1, id < MEMBERS, &id, 1, &count));
        }
    }
    for (int id = 0; id < MEMBERS; id++) CHECK(FRAMES - last_visit[id] <= 1200);
    CHECK_OK(nearcast_scheduler_destroy(scheduler));
}

int main(void) {
    RUN(every_call_refuses_a_bad_handle);
    RUN(a_null_pointer_is_refused_and_opens_no_tick);
    RUN(one_bad_row_refuses_the_batch);
    RUN(misuse_leaves_the_open_tick_and_its_plan_unharmed);
    RUN(newcomers_that_finish_at_once_starve_nobody);
    return finish_tests();
}
