programs += traced fast_clock.so

$(OUT)/traced: traced.c $(HEADERS) | $(OUT)
	$(MPICC) $(FLAGS) -o $@ $< $(LINKED)
$(OUT)/fast_clock.so: fast_clock.c | $(OUT)
	$(CC) $(FLAGS) -shared -fPIC -o $@ $<
