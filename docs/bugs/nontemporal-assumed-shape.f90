! expect:
subroutine test
  integer :: b(4)
  call inner(b(::2))
contains
  subroutine inner(b)
    integer :: i
    integer :: b(:)
    !$omp simd nontemporal(b)
    do i = 1, 2
    end do
  end subroutine
end subroutine
call test
end
