# The report in Chromium. Debian's Python is the one that has python3-selenium.

.PHONY: page-check page-bench
page-check: $(BUILD)/vflow
	VFLOW=$< /usr/bin/python3 -B test/page/check.py

page-bench: $(BUILD)/vflow
	/usr/bin/python3 -B test/page/bench.py $<
