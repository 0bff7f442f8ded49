/* Each queue is a ring. The map has its last item, which leads to the first. */
#include "ompi/modules/prediction/queues.h"

bool mpitime_queues_push(struct mpitime_map *queues, uint64_t key, struct mpitime_item *item)
{
    union mpitime_map_value *value = mpitime_map_add(queues, key);
    if (value) {
        struct mpitime_item *last = value->pointer ? value->pointer : item;
        item->behind = last->behind;
        last->behind = item;
        value->pointer = item;
    }
    return value;
}

void *mpitime_queues_front(const struct mpitime_map *queues, uint64_t key)
{
    const union mpitime_map_value *value = mpitime_map_find(queues, key);
    return value ? ((struct mpitime_item *)value->pointer)->behind : NULL;
}

void *mpitime_queues_pop(struct mpitime_map *queues, uint64_t key)
{
    const union mpitime_map_value *value = mpitime_map_find(queues, key);
    if (!value) {
        return NULL;
    }
    struct mpitime_item *last = value->pointer;
    struct mpitime_item *front = last->behind;
    last->behind = front->behind;
    if (front == last) {
        mpitime_map_remove(queues, key);
    }
    return front;
}
