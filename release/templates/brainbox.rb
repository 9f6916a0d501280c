class Brainbox < Formula
  desc "File finder for coding agents and editors that learns from use"
  homepage "@HOMEPAGE@"
  version "@VERSION@"
  license "MIT"

@DOWNLOADS@

  def install
    bin.install "brainbox"
    generate_completions_from_executable(bin/"brainbox", "completions")
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/brainbox --version")
  end
end
