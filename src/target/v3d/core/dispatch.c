/* Compute dispatch: from a job's configuration to threads with their start values. */
#include "target/v3d/core/state.h"

/* A field in which 0 stands for one more than the largest number. */
static uint32_t count_in(uint32_t word, unsigned low, unsigned width)
{
    return (((word >> low) - 1) & (uint32_t)low_bits(width)) + 1;
}

struct csd_job job_of(const struct v3d *v3d, const uint32_t config[JOB_REGISTERS])
{
    enum { FOUR_THREADS = 1, SINGLE_SEGMENT = 2, CODE_FLAGS = 7 };
    struct csd_job job = {
        .group_size = count_in(config[3], 0, 8),
        .groups_per_supergroup = count_in(config[3], 8, 4),
        .batches_per_supergroup = (config[3] >> 12 & 0xff) + 1,
        .batches = (uint64_t)config[4] + v3d->version->batch_count_bias,
        .entry = {config[5] & ~(uint32_t)CODE_FLAGS,
                  .stage = config[5] & SINGLE_SEGMENT ? PAST_MARK : BEFORE_MARK},
        .uniforms = config[6],
        .slot_step = config[5] & FOUR_THREADS ? 1 : 2,
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        job.groups[axis] = count_in(config[axis], 16, 16);
        job.first_id[axis] = config[axis] & 0xffff;
    }
    job.packed_batches =
        (uint32_t)divide_up((uint64_t)job.groups_per_supergroup * job.group_size, QPU_LANES);
    job.index_bits = job.group_size <= 64 ? 6 : job.group_size <= 128 ? 7 : 8;
    job.shared_slots = (1U << (16 - job.index_bits)) / job.groups_per_supergroup;
    job.is_resident = job.batches <= v3d->qpu_count * V3D_SLOTS / job.slot_step;
    return job;
}

bool v3d_has_groups(const uint32_t config[JOB_REGISTERS])
{
    return config[0] >> 16 && config[1] >> 16 && config[2] >> 16;
}

void v3d_set_groups(const struct v3d_version *version, uint32_t config[JOB_REGISTERS],
                    const uint32_t counts[3], uint32_t group_size)
{
    config[4] = (uint32_t)divide_up(group_size, QPU_LANES);
    for (unsigned axis = 0; axis < 3; axis++) {
        config[axis] = counts[axis] << 16;
        config[4] *= counts[axis];
    }
    config[4] -= version->batch_count_bias;
}

/* Only batches that are really dispatched count. */
uint32_t supergroup_size(const struct csd_job *job, uint32_t supergroup)
{
    return (uint32_t)MIN(job->batches - (uint64_t)supergroup * job->batches_per_supergroup,
                         job->batches_per_supergroup);
}

/* Where a lane is among the invocations that are packed together with its own. */
static uint32_t invocation_of(const struct csd_job *job, uint64_t batch, uint64_t lane)
{
    return (uint32_t)(batch % job->packed_batches * QPU_LANES + lane);
}

/* False past the last, where z just goes on counting. */
static bool find_group(const struct csd_job *job, uint64_t batch, uint32_t member, uint32_t id[3])
{
    uint64_t rest = batch / job->packed_batches * job->groups_per_supergroup + member;
    for (unsigned axis = 0; axis < 2; rest /= job->groups[axis++])
        id[axis] = (uint16_t)(job->first_id[axis] + rest % job->groups[axis]);
    id[2] = (uint16_t)(job->first_id[2] + rest);
    return rest < job->groups[2] && member < job->groups_per_supergroup;
}

void name_work_item(const struct csd_job *job, uint64_t batch, uint64_t lane,
                    struct accessor *accessor)
{
    uint32_t invocation = invocation_of(job, batch, lane);
    accessor->work_item[0] = invocation % job->group_size;
    accessor->has_local_index =
        find_group(job, batch, invocation / job->group_size, accessor->group);
}

/* Gives each lane its ids, and returns those that have an invocation. */
static uint32_t start_lanes(const struct v3d *v3d, const struct thread *thread)
{
    const struct csd_job *job = &v3d->job;
    uint32_t invocation = invocation_of(job, thread->batch, 0),
             member = invocation / job->group_size, index = invocation % job->group_size,
             first_part = thread->supergroup % job->shared_slots * job->groups_per_supergroup,
             live = 0, id[3];
    for (unsigned lane = 0; lane < QPU_LANES; member++, index = 0) {
        bool exists = find_group(job, thread->batch, member, id);
        uint32_t part = (first_part + member) & (uint32_t)low_bits(16 - job->index_bits);
        for (; lane < QPU_LANES && index < job->group_size; lane++, index++) {
            thread_row(thread, v3d->version->group_register)[lane] = id[0] | id[1] << 16;
            thread_row(thread, ROW_WORK_ITEM)[lane] =
                id[2] | part << 16 | index << (32 - job->index_bits);
            live |= (uint32_t)exists << lane;
        }
    }
    return live;
}

void retire_batch(struct v3d *v3d, const struct thread *thread)
{
    v3d->ended_batches[thread->supergroup % v3d->job.shared_slots]++;
}

/* A supergroup waits until the last one that had its shared slot has ended. */
static bool take_batch(struct v3d *v3d, uint64_t *batch)
{
    const struct csd_job *job = &v3d->job;
    for (uint_fast64_t next = v3d->next_batch; next < job->batches;) {
        uint64_t supergroup = next / job->batches_per_supergroup;
        if (v3d->ended_batches[supergroup % job->shared_slots] <
            supergroup / job->shared_slots * job->batches_per_supergroup) {
            v3d->awaits_shared_slot = true;
            return false;
        }
        *batch = next;
        if (atomic_compare_exchange_weak(&v3d->next_batch, &next, next + 1))
            return true;
    }
    return false;
}

void dispatch_batch(struct qpu *qpu, struct thread *thread)
{
    const struct csd_job *job = &qpu->v3d->job;
    uint64_t batch;
    if (!take_batch(qpu->v3d, &batch))
        return;
    memset(&thread->supergroup, 0,
           offsetof(struct thread, tmu) - offsetof(struct thread, supergroup));
    thread->engine.mask = ALL_QPU_LANES;
    thread->supergroup = (uint32_t)(batch / job->batches_per_supergroup);
    thread->batch = batch;
    thread->state = THREAD_RUNNING;
    thread->at = job->entry;
    thread->history.is_past_mark = job->entry.stage == PAST_MARK;
    thread->uniforms = job->uniforms;
    thread->tmu.count = thread->tmu.data_count = 0;
    thread->tmu.parameter_count = thread->tmu.given_operands = 0;
    thread->tmu.config = UINT32_MAX;
    memset(thread_row(thread, ROW_TOP), 0, sizeof(qpu_row));
    thread->live_lanes = (uint16_t)start_lanes(qpu->v3d, thread);
    /* py-videocore6 asks for more batches than it has invocations, and all their lanes are live. */
    if (!thread->live_lanes)
        thread->live_lanes = ALL_QPU_LANES;
}
