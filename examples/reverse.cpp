// As reverse.cl, in SYCL: a barrier is missing between the kernel's last two lines.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>

int main()
{
    const size_t count = 128, group = 32;
    sycl::queue queue;
    int *data = sycl::malloc_shared<int>(count, queue);
    std::iota(data, data + count, 0);
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> part{group, handler};
        handler.parallel_for(sycl::nd_range<1>{count, group}, [=](sycl::nd_item<1> item) {
            size_t i = item.get_local_id(0);
            part[i] = data[item.get_global_id(0)];
            data[item.get_global_id(0)] = part[group - 1 - i];
        });
    });
    queue.wait();
    std::printf("%d %d ... %d\n", data[0], data[1], data[count - 1]);
    sycl::free(data, queue);
}
