! expect:
subroutine test
  integer :: b(4)
  call inner(b(::2))
contains
  subroutine inner(b)
    integer :: b(:)
    b = [1, 2]
    !$omp parallel workshare firstprivate(b)
    !$omp end parallel workshare
  end subroutine
end subroutine
call test
end
