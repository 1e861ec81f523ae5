! expect:
subroutine test
  !$omp parallel masked num_threads(2) filter(1_2)
  !$omp end parallel masked
end subroutine
call test
end
