programs += threads threads_fixed threads_annotated threads.so locking_allocator.so waits hybrid \
	loader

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
$(OUT)/loader: loader.c $(HEADERS) | $(OUT)
	$(CC) $(FLAGS) -DFIRST -shared -fPIC -o $(OUT)/loader_first.so $< $(CORE)
	$(CC) $(FLAGS) -DSECOND -shared -fPIC -fopenmp -o $(OUT)/loader_second.so $< $(CORE) \
		-Wl,--no-as-needed $(abspath $(OUT))/loader_first.so
	$(CC) $(FLAGS) -fopenmp -rdynamic -o $@ $< $(CORE)
