! expect: 1
subroutine test
  integer :: i
  integer :: a
  a = 1
  !$omp task
  !$omp simd lastprivate(a)
  do i = 1, 2
    a = -2
  end do
  !$omp end task
  !$omp taskwait
  print *, a
end subroutine
call test
end
