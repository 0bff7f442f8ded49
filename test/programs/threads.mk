programs += threads threads_fixed threads_annotated threads.so locking_allocator.so waits hybrid

$(OUT)/threads: threads.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -o $@ $<
$(OUT)/threads_fixed: threads.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -fno-pie -no-pie -Wl,-z,now -s -o $@ $<
$(OUT)/threads_annotated: threads.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -DANNOTATED -o $@ $< $(CORE)
$(OUT)/threads.so $(OUT)/locking_allocator.so: $(OUT)/%.so: %.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -shared -fPIC -o $@ $<
$(OUT)/waits: waits.cpp | $(OUT)
	$(CXX) $(FLAGS) -O0 -o $@ $<
$(OUT)/hybrid: hybrid.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -fopenmp -o $@ $< $(LINKED)
