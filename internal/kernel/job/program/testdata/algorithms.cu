// Thrust's algorithms, which are CUB's device-wide ones. With an argument, one overruns its output.
#include <algorithm>
#include <cassert>
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/find.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <vector>

int main(int count, char **) {
  const int n = 30000;
  std::vector<unsigned> host(n), got(n);
  for (int i = 0; i < n; i++)
    host[i] = i * 2654435761u >> 16;
  thrust::device_vector<unsigned> keys(host.begin(), host.end()), sums(count > 1 ? n - 1 : n);

  thrust::sort(keys.begin(), keys.end());
  thrust::inclusive_scan(keys.begin(), keys.end(), sums.begin());
  std::sort(host.begin(), host.end());
  assert(thrust::reduce(keys.begin(), keys.end()) == std::accumulate(host.begin(), host.end(), 0u));
  // This kernel has hundreds of locals.
  assert(thrust::find(keys.begin(), keys.end(), host[n / 2]) - keys.begin() ==
         std::find(host.begin(), host.end(), host[n / 2]) - host.begin());
  std::partial_sum(host.begin(), host.end(), host.begin());
  thrust::copy(sums.begin(), sums.end(), got.begin());
  assert(got == host);
  // This works in place, with no fence between one block's reads and the next one's writes.
  assert(thrust::unique(keys.begin(), keys.end()) - keys.begin() == n);
  thrust::fill(keys.begin() + 1000, keys.end(), 0);
  assert(thrust::unique(keys.begin(), keys.end()) - keys.begin() == 1001);
}
