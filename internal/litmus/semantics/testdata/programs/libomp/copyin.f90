! The primary thread's copy of its variable onto itself does not race with the others' reads.
! Prints: "8 (4.,0.)"
! Level: -O2
complex, save :: kept = 1
integer :: total
!$omp threadprivate(kept)
kept = 3
total = 0
!$omp parallel copyin(kept) reduction(+: total)
kept = kept + 1
total = int(kept)
!$omp end parallel
print *, total, kept
end
