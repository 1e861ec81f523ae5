! Flang's tasks, with a dependence and an array that is firstprivate.
! Prints: "13"
integer :: x, a(2)
a = [1, 2]
!$omp parallel
!$omp single
!$omp task depend(out: x) firstprivate(a)
x = sum(a)
!$omp end task
a = 0
!$omp task depend(inout: x)
x = x + 10
!$omp end task
!$omp end single
!$omp end parallel
print *, x
end
