# Claude Code

# `replab image build` gives the version that the lab pins. Sessions use the lab's own copy anyway.
[ -n "${CLAUDE_CODE_VERSION:-}" ] || return 0

package=@anthropic-ai/claude-code-linux-$(node --print process.arch)
npm install --ignore-scripts --no-audit --no-fund --prefix "$TMPDIR" "$package@$CLAUDE_CODE_VERSION"
install "$TMPDIR/node_modules/$package/claude" /usr/local/bin/claude
