programs += sampling sampling_disabled virtual_ranks virtual_clocks

$(OUT)/sampling: sampling.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -Wall -Wextra -Wshadow -Werror -o $@ $< $(CORE)
$(OUT)/sampling_disabled: sampling.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -Wall -Wextra -Werror -DMPITIME_DISABLE -o $@ $< $(shell pkg-config --cflags mpitime-core)
$(OUT)/virtual_ranks: virtual_ranks.c virtual_odd.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $(filter %.c,$^) $(LINKED)
$(OUT)/virtual_clocks: virtual_clocks.cpp $(HEADERS) | $(OUT)
	$(MPICXX) $(FLAGS) -DOMPI_SKIP_MPICXX -o $@ $< -levent_core
