# Pandoc, LaTeX and fonts

apt_install pandoc texlive-xetex texlive-latex-extra lmodern librsvg2-bin poppler-utils \
  fonts-dejavu-core fonts-droid-fallback fonts-wqy-microhei
