# Lists the results of Minitest and test-unit as TAP, since neither has a report of its own.
# RUBYOPT loads this before the project's code, so it loads nothing and waits for their classes.
module ProctorReport
  FOLDER = ENV["PROCTOR_REPORTS"]
  @lines = []

  # Tests may start Ruby themselves, and those runs are not the suite's.
  def self.start
    ENV.delete("PROCTOR_REPORTS")
  end

  def self.add(holder, name, passed, skipped)
    title = "#{holder} > #{name}".scrub.gsub(/[#\\]/) { |c| "\\#{c}" }.gsub(/\s+/, " ")
    @lines << (skipped ? "ok - #{title} # SKIP" : "#{passed ? "ok" : "not ok"} - #{title}")
  end

  def self.write
    File.binwrite(File.join(FOLDER, Process.pid.to_s), ["1..#{@lines.size}", *@lines, ""].join("\n"))
  end

  # Plugins and tests make reporters of their own. Only the first to start is the run's.
  def self.first?(reporter)
    (@first ||= reporter).equal?(reporter)
  end

  module ForMinitest
    def start
      ProctorReport.start if ProctorReport.first?(self)
      super
    end

    def record(result)
      if ProctorReport.first?(self)
        holder = result.respond_to?(:klass) ? result.klass : result.class
        # A spec's name holds its position, which changes when one is put before it.
        ProctorReport.add(holder, result.name.to_s.sub(/\Atest_\d{4}_/, ""), result.passed?, result.skipped?)
      end
      super
    end

    def report
      ProctorReport.write if ProctorReport.first?(self)
      super
    end
  end

  module ForTestUnit
    def run(result, *, **, &block)
      return super unless ProctorReport.first?(result)

      ProctorReport.start
      bad = result.failure_count + result.error_count
      left_out = result.omission_count + result.pending_count
      value = super
      passed = bad == result.failure_count + result.error_count
      skipped = passed && left_out < result.omission_count + result.pending_count
      ProctorReport.add(self.class, local_name, passed, skipped)
      value
    end
  end

  module ForTestUnitRunner
    def run(*, **, &block)
      super
    ensure
      ProctorReport.write
    end
  end

  if FOLDER
    patches = {
      "Minitest::CompositeReporter" => ForMinitest,
      "Test::Unit::TestCase" => ForTestUnit,
      "Test::Unit::AutoRunner" => ForTestUnitRunner,
    }
    name_of = Module.instance_method(:name)
    TracePoint.new(:class) do |point|
      patch = patches.delete(name_of.bind(point.self).call)
      point.self.prepend(patch) if patch
    end.enable
  end
end
